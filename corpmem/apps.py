from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class CorpmemConfig(AppConfig):
    name = "corpmem"

    def ready(self) -> None:
        import corpmem.celery  # noqa: F401  (so that any process can send wake-ups)

        autodiscover_modules("tasks")
