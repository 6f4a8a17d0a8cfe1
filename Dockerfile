FROM python:3.11-slim-bookworm AS build
RUN pip install --no-cache-dir uv
ENV UV_COMPILE_BYTECODE=1 UV_LINK_MODE=copy
RUN uv venv /opt/casecast
WORKDIR /source
# The dependencies first, so that a change to the code does not install them again.
COPY pyproject.toml constraints.txt ./
RUN uv pip install --python /opt/casecast --constraint constraints.txt --requirement pyproject.toml
COPY . .
RUN uv pip install --python /opt/casecast --no-deps .

FROM python:3.11-slim-bookworm
# LightGBM needs OpenMP.
RUN apt-get update && apt-get install --yes --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 casecast
COPY --from=build /opt/casecast /opt/casecast
ENV PATH=/opt/casecast/bin:$PATH
# Now, rather than at every container's start.
RUN NUMBA_CACHE_DIR=/opt/compiled python -m stream_app.cli.precompile && chmod -R a+rX /opt/compiled
ENV NUMBA_CACHE_DIR=/tmp/compiled CASECAST_MODEL=/model CASECAST_HTTP=0.0.0.0:6066
USER 10001
EXPOSE 6066
HEALTHCHECK --interval=10s --start-period=3m CMD ["python", "-c", "import urllib.request as web; web.build_opener(web.ProxyHandler({})).open('http://127.0.0.1:6066/healthz')"]
# numba ignores a cache that it cannot write to. A copy suits any user and a read-only root.
ENTRYPOINT ["sh", "-ec", "cp -R /opt/compiled /tmp/; exec \"$@\"", "--"]
CMD ["casecast", "worker"]
