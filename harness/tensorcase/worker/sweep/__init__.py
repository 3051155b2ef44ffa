"""A sweep's checks, run and judged beside the framework. The controller imports only `dtypes` and `layouts`."""
