global:
  scrape_interval: 15s
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: analyst
    dns_sd_configs: # By name, so that every replica is found.
      - {names: [api, worker, slack], type: A, port: 9090}
