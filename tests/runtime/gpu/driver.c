/* A driver that reports the GPUs of CUDA_PLANTED_GPUS, as in "90,90", and can run nothing. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *entry(const char *list, int position) {
    while (list && position--) list = strchr(list, ',') ? strchr(list, ',') + 1 : NULL;
    return list && *list ? list : NULL;
}

static const char *gpu(int position) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible && !entry(visible, position)) return NULL;
    return entry(getenv("CUDA_PLANTED_GPUS"), visible ? atoi(entry(visible, position)) : position);
}

int cuInit(unsigned flags) { return gpu(0) ? 0 : 100; }
int cuDeviceGet(int *device, int position) { *device = position; return 0; }
int cuDeviceGetName(char *name, int size, int device) { snprintf(name, size, "Planted GPU"); return 0; }

int cuDeviceGetCount(int *count) {
    for (*count = 0; gpu(*count); ++*count) {}
    return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    *value = attribute == 75 ? atoi(gpu(device)) / 10 : atoi(gpu(device)) % 10;
    return 0;
}

int cuDriverGetVersion(int *version) {
    *version = getenv("CUDA_PLANTED_DRIVER") ? atoi(getenv("CUDA_PLANTED_DRIVER")) : 13020;
    return 0;
}
