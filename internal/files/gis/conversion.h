#include <proj.h>

// conversion is explained by its namesake in proj.go.
typedef struct {
	PJ_CONTEXT *context;
	PJ *source, *target, *operation;
	const char *name, *grid_folder;
	double west, south, east, north, accuracy_m;
	int projected, unshifted, earth_centred;
	char grids[200];
} conversion;

// load_proj returns the library's path, or NULL. The rest need it.
const char *load_proj(void);
conversion *open_conversion(const char *database, const char *crs, double x, double y);
PJ_XY convert(conversion *c, double x, double y);
void close_conversion(conversion *c);
