apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: trellis
spec:
  serviceName: trellis-peers
  replicas: 2
  podManagementPolicy: Parallel
  template:
    metadata:
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080"}
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 45
      securityContext: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: trellis
          image: trellis:0.1.0
          args: [serve, --config, /etc/trellis/trellis.yaml]
          ports: [{name: http, containerPort: 8080}]
          env:
            - {name: TRELLIS_INSTANCE_ID, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: TRELLIS_ADVERTISED_HOST, value: $(TRELLIS_INSTANCE_ID).trellis-peers}
            - {name: TRELLIS_TOKEN, valueFrom: {secretKeyRef: {name: trellis, key: token}}}
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
          startupProbe: {httpGet: {path: /live, port: http}, periodSeconds: 2, failureThreshold: 60}
          livenessProbe: {httpGet: {path: /live, port: http}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /ready, port: http}, periodSeconds: 5, timeoutSeconds: 5}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: config, mountPath: /etc/trellis}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: config, configMap: {name: trellis}}
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}
