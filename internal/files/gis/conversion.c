#define _GNU_SOURCE
#include <dlfcn.h>
#include <math.h>
#include <proj.h>
#include <proj_experimental.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "conversion.h"

static void *library;
static __typeof__(&proj_trans) trans;

#define PROJ(name) ((__typeof__(&proj_##name))dlsym(library, "proj_" #name))

const char *load_proj(void) {
	Dl_info info;
	if (!(library = dlopen("libproj.so.25", RTLD_LAZY)) && !(library = dlopen("libproj.25.dylib", RTLD_LAZY))) return NULL;
	trans = PROJ(trans);
	return dladdr((void *)trans, &info) ? info.dli_fname : NULL;
}

// replace frees an object that another was made from.
static PJ *replace(PJ *old, PJ *made) {
	PROJ(destroy)(old);
	return made;
}

// name_grids lists the grids that a shift needs.
static void name_grids(conversion *c, PJ *shift) {
	c->grids[0] = 0;
	for (int i = 0; i < PROJ(coordoperation_get_grid_used_count)(c->context, shift); i++) {
		const char *name = "";
		size_t used = strlen(c->grids);
		PROJ(coordoperation_get_grid_used)(c->context, shift, i, &name, NULL, NULL, NULL, NULL, NULL, NULL);
		snprintf(c->grids + used, sizeof c->grids - used, "%s%s", i ? " with " : "", name);
	}
}

// improve looks among all the shifts at a point for a better one, since PROJ misses some that take two steps.
// With absent set, it only names the grids of one that cannot be used. Areas of use are boxes that overlap, so it takes the smallest.
static void improve(conversion *c, PJ_OBJ_LIST *shifts, int absent) {
	double smallest = INFINITY, west, south, east, north;
	for (int i = 0; i < PROJ(list_get_count)(shifts); i++) {
		PJ *shift = PROJ(list_get)(c->context, shifts, i), *usable;
		double accuracy_m = PROJ(coordoperation_get_accuracy)(c->context, shift);
		if (accuracy_m < 0 || !(c->unshifted || accuracy_m < c->accuracy_m) || PROJ(coordoperation_is_instantiable)(c->context, shift) == absent) {
		} else if (!absent && (usable = PROJ(normalize_for_visualization)(c->context, shift))) {
			c->operation = replace(c->operation, usable), c->accuracy_m = accuracy_m, c->unshifted = 0;
		} else if (absent && PROJ(get_area_of_use)(c->context, shift, &west, &south, &east, &north, NULL) && fabs((east - west) * (north - south)) < smallest) {
			smallest = fabs((east - west) * (north - south));
			name_grids(c, shift);
		}
		PROJ(destroy)(shift);
	}
}

static void search(conversion *c, PJ_XY at) {
	const double around = 1e-4; // degrees
	PJ_OPERATION_FACTORY_CONTEXT *terms = PROJ(create_operation_factory_context)(c->context, NULL);
	PROJ(operation_factory_context_set_area_of_interest)(c->context, terms, at.x - around, at.y - around, at.x + around, at.y + around);
	PROJ(operation_factory_context_set_spatial_criterion)(c->context, terms, PROJ_SPATIAL_CRITERION_PARTIAL_INTERSECTION);
	PROJ(operation_factory_context_set_grid_availability_use)(c->context, terms, PROJ_GRID_AVAILABILITY_IGNORED);
	PJ_OBJ_LIST *shifts = PROJ(create_operations)(c->context, c->source, c->target, terms);
	if (shifts) {
		improve(c, shifts, 0);
		improve(c, shifts, 1);
	}
	PROJ(list_destroy)(shifts);
	PROJ(operation_factory_context_destroy)(terms);
}

static void describe(conversion *c) {
	c->name = PROJ(get_name)(c->source);
	c->projected = PROJ(get_type)(c->source) == PJ_TYPE_PROJECTED_CRS;
	if (!PROJ(get_area_of_use)(c->context, c->source, &c->west, &c->south, &c->east, &c->north, NULL) || c->west < -180) {
		c->west = -180, c->south = -90, c->east = 180, c->north = 90;
	}
	double radius_m = 0;
	PJ *ellipsoid = PROJ(get_ellipsoid)(c->context, c->source);
	if (ellipsoid) PROJ(ellipsoid_get_parameters)(c->context, ellipsoid, &radius_m, NULL, NULL, NULL);
	c->earth_centred = radius_m == 6378137; // GRS 80 and WGS 84, which the datums measured by satellite use
	PROJ(destroy)(ellipsoid);
}

conversion *open_conversion(const char *database, const char *crs, double x, double y) {
	conversion *c = calloc(1, sizeof *c);
	c->context = PROJ(context_create)();
	PROJ(log_level)(c->context, PJ_LOG_NONE);
	PROJ(context_set_enable_network)(c->context, 0);
	// The folder that conda builds into PROJ would make every grid seem present.
	c->grid_folder = PROJ(context_get_user_writable_directory)(c->context, 0);
	PROJ(context_set_search_paths)(c->context, 1, &c->grid_folder);
	PROJ(context_set_database_path)(c->context, database, NULL, NULL);
	c->source = PROJ(create)(c->context, crs);
	c->target = PROJ(create)(c->context, "EPSG:4326");
	if (c->source && c->target && PROJ(is_crs)(c->source)) {
		c->source = replace(c->source, PROJ(crs_demote_to_2D)(c->context, NULL, c->source));
		c->operation = c->source ? PROJ(create_crs_to_crs_from_pj)(c->context, c->source, c->target, NULL, NULL) : NULL;
	}
	// Files put east first, whatever order their system has.
	if (!c->operation || !(c->operation = replace(c->operation, PROJ(normalize_for_visualization)(c->context, c->operation)))) {
		close_conversion(c);
		return NULL;
	}
	describe(c);
	PJ_XY at = convert(c, x, y);
	PJ *chosen = fabs(at.x) <= 180 && fabs(at.y) <= 90 ? PROJ(trans_get_last_used_operation)(c->operation) : NULL;
	if (chosen) {
		c->operation = replace(c->operation, chosen);
		c->accuracy_m = PROJ(coordoperation_get_accuracy)(c->context, chosen);
		c->unshifted = PROJ(coordoperation_has_ballpark_transformation)(c->context, chosen);
		search(c, at);
	}
	return c;
}

PJ_XY convert(conversion *c, double x, double y) {
	return trans(c->operation, PJ_FWD, (PJ_COORD){{x, y, 0, HUGE_VAL}}).xy;
}

void close_conversion(conversion *c) {
	PROJ(destroy)(c->operation);
	PROJ(destroy)(c->source);
	PROJ(destroy)(c->target);
	PROJ(context_destroy)(c->context);
	free(c);
}
