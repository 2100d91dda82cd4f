from tests.harness.behaviour import bench

__all__ = ["bench"]
