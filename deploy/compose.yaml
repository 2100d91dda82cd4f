# Two groups that search as one. `docker compose up` starts them, and each peer prints the link to open.
#
#   north ─ language, data (north's standby)
#     │
#   south ─ systems, tools
name: spina

x-job: &job
  # No `image`: Compose would first look for that name in a public registry, where it is not ours.
  build: {context: .., dockerfile: deploy/Dockerfile}
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-node: &node
  <<: *job
  restart: unless-stopped
  healthcheck:
    test: [CMD-SHELL, "spina status --json | grep -q '\"ready\": true'"]
    interval: 5s
    timeout: 10s
    retries: 6
    start_period: 2m

x-invitations: &invitations invitations:/srv/invitations:ro
x-documents: &documents documents:/srv/documents:ro

services:
  samples:
    <<: *job
    command: python -m spina.demo.documents /srv/documents
    volumes: [documents:/srv/documents]

  north:
    <<: *node
    command: spina ultrapeer --name north --advertise north:7477
    volumes: [north:/srv/home]

  # Members that are enrolled already ignore their new invitations, which lapse within half an hour.
  north-invites:
    <<: *job
    command:
      - sh
      - -ec
      - |
        spina invite --days 0.02 --role ultrapeer > /srv/invitations/south
        spina invite --days 0.02 --role standby > /srv/invitations/data
        spina invite --days 0.02 > /srv/invitations/language
    volumes: [north:/srv/home, invitations:/srv/invitations]
    depends_on:
      north: {condition: service_healthy}

  south:
    <<: *node
    command: spina ultrapeer --name south --advertise south:7477 --join-file /srv/invitations/south
    volumes: [south:/srv/home, *invitations]
    depends_on:
      north-invites: {condition: service_completed_successfully}

  south-invites:
    <<: *job
    command:
      - sh
      - -ec
      - |
        spina invite --days 0.02 > /srv/invitations/systems
        spina invite --days 0.02 > /srv/invitations/tools
    volumes: [south:/srv/home, invitations:/srv/invitations]
    depends_on:
      south: {condition: service_healthy}

  # A web port has the same number inside and out, so that the link that a peer prints works on the host.
  language:
    <<: *node
    command: >-
      spina peer --name language --share /srv/documents/language --join-file /srv/invitations/language
      --web-host 0.0.0.0 --port 7481 --no-browser
    ports: ["127.0.0.1:7481:7481"]
    volumes: [language:/srv/home, *invitations, *documents]
    depends_on: &north-is-ready
      samples: {condition: service_completed_successfully}
      north-invites: {condition: service_completed_successfully}

  data:
    <<: *node
    command: >-
      spina peer --name data --share /srv/documents/data --join-file /srv/invitations/data --standby data:7477
      --web-host 0.0.0.0 --port 7482 --no-browser
    ports: ["127.0.0.1:7482:7482"]
    volumes: [data:/srv/home, *invitations, *documents]
    depends_on: *north-is-ready

  systems:
    <<: *node
    command: >-
      spina peer --name systems --share /srv/documents/systems --join-file /srv/invitations/systems
      --web-host 0.0.0.0 --port 7483 --no-browser
    ports: ["127.0.0.1:7483:7483"]
    volumes: [systems:/srv/home, *invitations, *documents]
    depends_on: &south-is-ready
      samples: {condition: service_completed_successfully}
      south-invites: {condition: service_completed_successfully}

  tools:
    <<: *node
    command: >-
      spina peer --name tools --share /srv/documents/tools --join-file /srv/invitations/tools
      --web-host 0.0.0.0 --port 7484 --no-browser
    ports: ["127.0.0.1:7484:7484"]
    volumes: [tools:/srv/home, *invitations, *documents]
    depends_on: *south-is-ready

volumes:
  documents:
  invitations:
  north:
  south:
  language:
  data:
  systems:
  tools:
