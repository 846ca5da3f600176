// What the page knows: the API's answers, and the choices in its own address.
const { useEffect, useState } = preactHooks;

const PERIOD = 2000;
const PERIOD_WHILE_SEARCHING = 300;

/** The API's answer, or null for 404. Any other failure throws. */
async function get(path, patience) {
  // Without any user name and password of the page's own address, which fetch refuses.
  const address = new URL(`api/${path}`, location.origin + location.pathname);
  const response = await fetch(address, { signal: AbortSignal.timeout(patience) }).catch(() => null);
  if (response?.status === 404) return null;
  // A proxy's own error page is not JSON.
  const body = await response?.json().catch(() => undefined);
  if (!response?.ok || body === undefined) throw new Error(body?.error ?? "the service does not answer");
  return body;
}

const isSearching = (data) => [data, ...Object.values(data ?? {})].some((part) => part?.reach === "searching");

/**
 * Asks for a path again and again. `data` is undefined until the first answer, and stays as it was while there is an
 * `error`. A null path asks nothing.
 */
export function useApi(path, patience = 8000) {
  const [answer, setAnswer] = useState({});
  useEffect(() => {
    let [wanted, timer, last] = [path !== null, undefined, { path }];
    async function ask() {
      if (!document.hidden) {
        last = await get(path, patience).then((data) => ({ path, data, at: Date.now() }), (failure) => ({ ...last, error: failure.message }));
        if (wanted) setAnswer(last);
      }
      if (wanted) timer = setTimeout(ask, !last.error && isSearching(last.data) ? PERIOD_WHILE_SEARCHING : PERIOD);
    }
    if (wanted) ask();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [path]);
  return answer.path === path ? answer : {};
}

export const query = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value !== undefined));
export const modelPath = (name) => `models/${encodeURIComponent(name)}`;

/** The address of a route: its `model`, `key`, `state`, `silent`, `search` and `after`. */
export const link = (route) => `#${query(route)}`;

const currentRoute = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function useRoute() {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const follow = () => setRoute(currentRoute());
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}

/** Changes the address without adding to the browser's history. */
export const amendRoute = (changes) => location.replace(link({ ...currentRoute(), ...changes }));

/** Chooses a key for the user, unless a click has come first. */
export function suggestKey(model, key) {
  const route = currentRoute();
  if (route.key === undefined && (route.model ?? model) === model) amendRoute({ model, key });
}
