{{- $scaling := .Values.worker.autoscaling }}
{{- $name := print (include "analyst.name" .) "-worker" }}
{{- if eq $scaling.kind "keda" }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ $name }}
  labels: {{- include "analyst.labels" . | nindent 4 }}
spec:
  scaleTargetRef: {name: {{ $name }}}
  minReplicaCount: {{ $scaling.minReplicas }}
  maxReplicaCount: {{ $scaling.maxReplicas }}
  triggers:
    # Not the queue's lag, which sees neither running work nor what is held back for fairness.
    # More workers do nothing for what waits out an outage or a rate limit.
    - type: postgresql
      metadata:
        connectionFromEnv: DATABASE_URL
        query: SELECT count(*) FROM analyst.investigations WHERE status = 'running' OR status = 'queued' AND not_before <= now()
        targetQueryValue: {{ .Values.worker.concurrency | quote }}
{{- else if eq $scaling.kind "hpa" }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ $name }}
  labels: {{- include "analyst.labels" . | nindent 4 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ $name }}}
  minReplicas: {{ $scaling.minReplicas }}
  maxReplicas: {{ $scaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ $scaling.cpuPercent }}}
{{- end }}
