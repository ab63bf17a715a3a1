apiVersion: 1
providers:
  - {name: analyst, type: file, options: {path: /dashboards}}
