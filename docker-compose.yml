# The team stack. See docs/running.md.
name: turnline

x-turnline: &turnline
  build: .
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://turnline@postgres/turnline
    # Apart from the address, so that it may hold any character.
    PGPASSWORD: ${POSTGRES_PASSWORD:?put a POSTGRES_PASSWORD in .env}
    CELERY_BROKER_URL: redis://redis/0
    TURNLINE_PUBLIC_URL: ${TURNLINE_PUBLIC_URL:-}
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  web:
    <<: *turnline
    command: turnline serve --host 0.0.0.0 --no-browser --no-worker
    ports:
      - ${TURNLINE_PUBLISH:-127.0.0.1:8000}:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 30s
      start_period: 30s

  worker:
    <<: *turnline
    command: turnline worker

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: turnline
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put a POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, turnline]
      interval: 5s
      retries: 12

  redis:
    image: redis:7
    restart: unless-stopped
    # Job state lives in PostgreSQL, so Redis keeps nothing.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      retries: 12

volumes:
  data:
  postgres:
