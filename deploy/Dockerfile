# Build from the project's root: docker build -f deploy/Dockerfile -t spina-local .
FROM python:3.12-slim AS build
COPY . /source
RUN python -m venv /opt/spina \
    && /opt/spina/bin/pip install --no-cache-dir --constraint /source/requirements.lock /source

FROM python:3.12-slim
COPY --from=build /opt/spina /opt/spina
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 1000 --create-home spina \
    && install -d -o spina -g spina /srv/home /srv/invitations /srv/documents
ENV PATH=/opt/spina/bin:$PATH SPINA_HOME=/srv/home
USER 1000:1000
EXPOSE 7477
CMD ["spina", "ultrapeer"]
