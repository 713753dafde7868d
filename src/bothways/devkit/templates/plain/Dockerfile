FROM python:3.13-slim
WORKDIR /app
COPY pyproject.toml ./
COPY vendor/*.whl vendor/
RUN pip install --no-cache-dir vendor/*.whl .
COPY . .

RUN useradd --create-home app && install -d -o app /data
USER app
# SQLite lives here, unless DATABASE_URL names PostgreSQL.
VOLUME /data
ENV BOTHWAYS_HOME=/data
EXPOSE 8787
CMD ["bothways", "serve", "app:app", "--host", "0.0.0.0"]
