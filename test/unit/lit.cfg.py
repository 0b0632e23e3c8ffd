import os

import lit.formats

config.name = "Coral-Unit"
config.test_format = lit.formats.GoogleTest(".", "Tests")
config.test_source_root = config.test_exec_root = os.path.join(config.coral_build, "test", "unit")
config.environment["CORAL_CACHE_DIR"] = os.path.join(config.coral_build, "test", "cache")
