FROM python:3.11-slim

RUN apt-get update \
 && apt-get install -y --no-install-recommends curl \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --create-home wenliu \
 && install -d -o wenliu /secrets

COPY pyproject.toml README.md LICENSE NOTICE requirements.txt /source/
COPY shared /source/shared
COPY services /source/services
RUN pip install --no-cache-dir -c /source/requirements.txt /source && rm -rf /source

USER wenliu
WORKDIR /home/wenliu
# Writable, because on another kind of processor the kernels are compiled again.
ENV NUMBA_CACHE_DIR=/home/wenliu/kernels OPENBLAS_NUM_THREADS=1
COPY deploy/warm.sh /home/wenliu/
RUN bash warm.sh

EXPOSE 7700 7701
CMD ["wenliu", "--help"]
