# The class server and its workers. See "In containers" in docs/operations.md.
FROM debian:bookworm-slim AS python
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates media-types python3-venv \
    && rm -rf /var/lib/apt/lists/*

FROM python AS build
# "scale" leaves out the second track's libraries.
ARG EXTRAS=all
# What your own quests import, such as "numpy pandas".
ARG PACKAGES=""
COPY . /src
RUN python3 -m venv /opt/dojo \
    && /opt/dojo/bin/pip install --no-cache-dir --constraint /src/requirements.lock \
        "/src[$EXTRAS]" $PACKAGES

FROM python
RUN useradd --uid 10001 --user-group --create-home --home-dir /var/lib/dojo dojo \
    && chmod 700 /var/lib/dojo
COPY --from=build /opt/dojo /opt/dojo
ENV PATH=/opt/dojo/bin:$PATH LANG=C.UTF-8 PYTHONUNBUFFERED=1 \
    DOJO_HOME=/var/lib/dojo DOJO_DATA=/var/lib/dojo/class
USER 10001:10001
WORKDIR /var/lib/dojo
VOLUME /var/lib/dojo
EXPOSE 8000
CMD ["dojo", "serve", "--host", "0.0.0.0"]
