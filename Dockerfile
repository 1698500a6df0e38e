FROM python:3.11-slim

WORKDIR /src
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps . \
    && useradd --create-home --uid 1000 corpmem \
    && install -d -o corpmem -g corpmem /data /cache

USER corpmem
WORKDIR /data
ENV CORPMEM_HOME=/data CORPMEM_CACHE=/cache HF_HOME=/cache/huggingface PYTHONUNBUFFERED=1
EXPOSE 8000
CMD ["corpmem", "web", "--host", "0.0.0.0"]
