# Any Debian-like image with Python 3.11 or later and its venv module will do.
ARG BASE_IMAGE=python:3.11-slim

FROM ${BASE_IMAGE} AS build
COPY . /source
RUN python3 -m venv /opt/wayfield \
    && /opt/wayfield/bin/pip install --no-cache-dir --disable-pip-version-check \
        -c /source/constraints.txt "/source[cluster]" \
    && /opt/wayfield/bin/pip uninstall --yes pip setuptools \
    && find /opt/wayfield/lib -type d -name tests -prune -exec rm -r {} +
# Code for a generic processor is still found, and still runs, on another machine's.
ENV WAYFIELD_CACHE_DIR=/opt/wayfield/cache NUMBA_CPU_NAME=generic
RUN /opt/wayfield/bin/python -m wayfield_lab.precompile

FROM ${BASE_IMAGE}
COPY --from=build /opt/wayfield /opt/wayfield
RUN useradd --uid 10001 --create-home wayfield && install -d -o wayfield /replays
ENV PATH=/opt/wayfield/bin:/usr/local/bin:/usr/bin:/bin \
    WAYFIELD_CACHE_DIR=/opt/wayfield/cache \
    NUMBA_CPU_NAME=generic \
    WAYFIELD_HOST=0.0.0.0 \
    WAYFIELD_HTTP_PORT=7778 \
    WAYFIELD_REPLAYS=/replays
USER 10001
WORKDIR /replays
VOLUME /replays
EXPOSE 7777 7778
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s CMD ["python", "-c", \
    "import os, urllib.request as web; web.urlopen('http://127.0.0.1:%s/healthz' % os.environ['WAYFIELD_HTTP_PORT'])"]
ENTRYPOINT ["wayfield"]
CMD ["serve"]
