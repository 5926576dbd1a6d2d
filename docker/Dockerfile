# From the project's root: docker build -f docker/Dockerfile -t blendd .
ARG BASE=docker.io/library/debian:bookworm-slim

FROM ${BASE} AS build
WORKDIR /source
# Only what names the packages comes first, so that a change to the code does not install them again.
COPY Makefile ./
COPY config/install-packages config/install.mk config/
RUN mkdir core server && config/install-packages make && make packages
COPY . .
RUN make && docker/gather-root build/blendd /image

FROM scratch
COPY --from=build /image /
# Without an index, each start would read every font again.
RUN ["/usr/bin/fc-cache", "--system-only"]
USER 65532:65532
ENV PATH=/usr/bin BLENDD_LISTEN=0.0.0.0 PORT=8080
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=5s CMD ["/usr/bin/blendd", "health"]
ENTRYPOINT ["/usr/bin/blendd"]
