FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/mnemosyne && /opt/mnemosyne/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
COPY --from=build /opt/mnemosyne /opt/mnemosyne
# Fonts let a PDF show every script.
RUN apt-get update && apt-get install -y --no-install-recommends fonts-noto-core fonts-noto-cjk \
    && rm -r /var/lib/apt/lists/*
RUN useradd --create-home mnemosyne \
    && install -d -o mnemosyne -m 700 /var/lib/mnemosyne /var/cache/mnemosyne /etc/mnemosyne
USER mnemosyne
ENV PATH=/opt/mnemosyne/bin:$PATH \
    MNEMOSYNE_DATA=/var/lib/mnemosyne \
    MNEMOSYNE_KEYRING=/etc/mnemosyne/keyring.json \
    MNEMOSYNE_MODEL_CACHE=/var/cache/mnemosyne
EXPOSE 8000
ENTRYPOINT ["mnemosyne"]
CMD ["run", "web", "--host", "0.0.0.0"]
