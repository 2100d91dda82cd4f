from tests.harness.behaviour import lab

__all__ = ["lab"]
