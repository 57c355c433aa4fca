FROM python:3.11-slim AS build
# PyTorch's index of CPU wheels, given here, saves several gigabytes of CUDA libraries.
ARG PIP_EXTRA_INDEX_URL
WORKDIR /source
COPY . .
RUN python -m venv /opt/casetrace \
    && /opt/casetrace/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
COPY --from=build /opt/casetrace /opt/casetrace
RUN useradd --uid 10001 --create-home casetrace && install -d -o casetrace /data
USER 10001
ENV PATH=/opt/casetrace/bin:$PATH CASETRACE_DATA_DIR=/data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["casetrace"]
# Refuses to start unless CASETRACE_API_KEY is set.
CMD ["serve", "--host", "0.0.0.0"]
