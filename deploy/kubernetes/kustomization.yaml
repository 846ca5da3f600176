apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [service.yaml, statefulset.yaml]
labels:
  - {pairs: {app.kubernetes.io/name: trellis}, includeSelectors: true}
configMapGenerator:
  - {name: trellis, files: [trellis.yaml]}
