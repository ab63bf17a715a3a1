apiVersion: v1
kind: Service
metadata:
  name: {{ include "analyst.name" . }}
  labels: {{- include "analyst.labels" . | nindent 4 }}
spec:
  type: {{ .Values.service.type }}
  ports: [{name: http, port: {{ .Values.service.port }}, targetPort: http}]
  selector: {{- include "analyst.selector" . | nindent 4 }}
    app.kubernetes.io/component: api
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "analyst.name" . }}-metrics
  labels: {{- include "analyst.labels" . | nindent 4 }}
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  publishNotReadyAddresses: true # A pod that is not ready has the most to tell.
  ports: [{name: ops, port: 9090, targetPort: ops}]
  selector: {{- include "analyst.selector" . | nindent 4 }}
