{{- range $component := include "analyst.components" . | splitList " " }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "analyst.name" $ }}-{{ $component }}
  labels: {{- include "analyst.labels" $ | nindent 4 }}
spec:
  maxUnavailable: 25%
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "analyst.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $component }}
{{- if $.Values.networkPolicy.enabled }}
{{- $egress := get $.Values.networkPolicy (print $component "Egress") }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "analyst.name" $ }}-{{ $component }}
  labels: {{- include "analyst.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "analyst.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $component }}
  policyTypes: [Ingress{{ if $egress }}, Egress{{ end }}]
  ingress:
    - ports: [{port: ops}]
      from: {{ toJson $.Values.networkPolicy.metricsFrom }}
    {{- if eq $component "api" }}
    - ports: [{port: http}]
      from: {{ toJson $.Values.networkPolicy.apiFrom }}
    {{- end }}
  {{- with $egress }}
  egress: {{ toJson . }}
  {{- end }}
{{- end }}
{{- end }}
