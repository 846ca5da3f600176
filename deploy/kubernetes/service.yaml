apiVersion: v1
kind: Service
metadata:
  name: trellis
spec:
  ports: [{name: http, port: 8080}]
---
# Gives each pod the lasting name by which the others reach it.
apiVersion: v1
kind: Service
metadata:
  name: trellis-peers
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  ports: [{name: http, port: 8080}]
