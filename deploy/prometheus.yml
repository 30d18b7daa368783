global:
  scrape_interval: 15s

scrape_configs:
  # The gateway reports for every service, summed over its replicas.
  - job_name: wenliu
    authorization:
      credentials_file: /secrets/read-token
    static_configs:
      - targets: ["gateway:7701"]
