# BLENDD_API_KEY=... docker compose -f docker/compose.yaml up --build
name: blendd

services:
  proxy:
    image: docker.io/library/haproxy:3.0-alpine
    ports:
      - "${PUBLISH:-127.0.0.1:8080}:8080"
    volumes:
      - ./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    depends_on:
      blendd:
        condition: service_healthy
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

  blendd:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      BLENDD_API_KEY: "${BLENDD_API_KEY:?choose a key for clients to send}"
      BLENDD_SHUTDOWN_DELAY: 3s
    # More than shutdown-delay and drain together.
    stop_grace_period: 15s
    deploy:
      replicas: 3
      resources:
        # blendd sizes its threads and its memory budget from these.
        limits:
          cpus: "2"
          memory: 1G
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
