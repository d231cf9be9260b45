# From the repository's root: docker build -f deploy/docker/Dockerfile -t keyreel .
FROM debian:12-slim AS build
WORKDIR /source
COPY deploy/install-packages.sh deploy/packages*.txt deploy/
RUN deploy/install-packages.sh deploy/packages.txt deploy/packages-deb.txt
COPY . .
RUN cmake --preset default -DKEYREEL_BUILD_EDITOR=OFF && cmake --build build --target package

FROM debian:12-slim
COPY --from=build /source/build/keyreel_*.deb /source/build/keyreel-server_*.deb /tmp/
# The user's number is fixed, so that a volume outlasts the image.
RUN useradd --system --uid 753 --user-group --home-dir /var/lib/keyreel keyreel \
 && apt-get update \
 && apt-get install --yes --no-install-recommends curl /tmp/keyreel_*.deb /tmp/keyreel-server_*.deb \
 && rm -rf /var/lib/apt/lists/* /tmp/*.deb
USER keyreel
VOLUME /var/lib/keyreel
EXPOSE 7533 7534
HEALTHCHECK --interval=10s CMD ["curl", "--fail", "--silent", "--insecure", "https://127.0.0.1:7534/healthz"]
ENTRYPOINT ["keyreel-server", "--data", "/var/lib/keyreel"]
