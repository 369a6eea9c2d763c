FROM python:3.13-slim

ENV PYTHONUNBUFFERED=1 TURNLINE_DATA_DIR=/data
COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt /src \
    && rm -r /src \
    && useradd --uid 10001 --create-home turnline \
    && install --directory --owner turnline --mode 700 /data

USER turnline
VOLUME /data
EXPOSE 8000
CMD ["turnline", "serve", "--host", "0.0.0.0", "--no-browser"]
