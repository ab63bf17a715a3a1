{{- $labels := merge (include "analyst.labels" . | fromYaml) .Values.monitoring.labels }}
{{- if .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "analyst.name" . }}
  labels: {{ toJson $labels }}
spec:
  endpoints: [{port: ops, interval: 15s}]
  selector:
    matchLabels: {{- include "analyst.selector" . | nindent 6 }}
      app.kubernetes.io/component: metrics
{{- end }}
{{- if .Values.monitoring.prometheusRule }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "analyst.name" . }}
  labels: {{ toJson $labels }}
spec: {{- .Files.Get "files/alerts.yaml" | replace "absent(analyst_backlog)" (printf "absent(analyst_backlog{namespace=%q})" .Release.Namespace) | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboards }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "analyst.name" . }}-dashboards
  labels: {{ merge (dict "grafana_dashboard" "1") $labels | toJson }}
data:
  {{- range $path, $_ := .Files.Glob "files/dashboards/*.json" }}
  analyst-{{ base $path }}: {{ $.Files.Get $path | quote }}
  {{- end }}
{{- end }}
