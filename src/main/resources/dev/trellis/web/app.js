// The page: the service's health, one model, and the causes of rejections.
import { link, modelPath, useApi, useRoute } from "./api.js";
import { ClassifierView } from "./classifier.js";
import { counted } from "./format.js";
import { Health, Rejections, Status } from "./health.js";
import { HmmView } from "./hmm.js";
import { FrameView, NetworkView } from "./network.js";
import { Fragment, card, code, empty, h, outdated, warning } from "./parts.js";

const VIEWS = { hmm: HmmView, classifier: ClassifierView, network: NetworkView, ising: FrameView };

// The status needs neither Kafka nor another instance, so a service that takes this long is in trouble.
const STATUS_PATIENCE = 3000;

function tabs(models, chosen) {
  const tab = (model) => h("a", { key: model.name, href: link({ model: model.name }), "aria-current": model === chosen ? "page" : undefined },
    model.name, " ", h("small", null, model.kind));
  return h("nav", { "aria-label": "Models" }, models.map(tab), chosen && h("span", { class: "muted" }, "version ", code(chosen.version)));
}

function Model({ details, route }) {
  const model = details.data;
  const latest = useApi(`${modelPath(model.name)}/results`);
  return h(Fragment, null, outdated(details.error ? details : latest),
    h("div", { class: "grid" }, h(VIEWS[model.kind], { model, latest: latest.data ?? {}, route: { ...route, model: model.name } })));
}

function noModel(name) {
  return card("no-model", "Models", "", name === undefined
    ? empty("No models yet. Publish one with ", code("trellis model put FILE"))
    : empty("There is no such model: ", code(name)));
}

function App() {
  const route = useRoute();
  const status = useApi("status", STATUS_PATIENCE);
  const models = useApi("models").data;
  const chosen = route.model === undefined ? (models?.find(({ kind }) => kind === "hmm") ?? models?.[0]) : models?.find(({ name }) => name === route.model);
  const details = useApi(chosen ? modelPath(chosen.name) : null);
  const partial = details.data?.partial;
  return h(Fragment, null,
    h("header", null,
      h("h1", null, h("img", { src: "icon.svg", alt: "", width: 28, height: 28 }), "Trellis"),
      h("span", { class: "muted" }, status.data && `${status.data.name}.* on ${counted(status.data.instances, "instance")}`),
      h(Status, { status, partial })),
    h("main", { class: status.error ? "stale" : undefined },
      h(Health, { status }),
      tabs(models ?? [], chosen),
      warning(partial && "The counts are partial: an instance does not answer, or partitions are moving."),
      details.data ? h(Model, { key: chosen.name, details, route }) : models && !chosen ? noModel(route.model) : outdated(details),
      h(Rejections)));
}

preact.render(h(App), document.body);
