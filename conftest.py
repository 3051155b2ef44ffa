pytest_plugins = ["tensorcase.plugin"]
