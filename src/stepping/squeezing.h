/* A heavy body that strikes light elastic grains squeezes them deeply, and springs back only as well as the
   steps follow that. Its own speed does not tell of it, least of all as it turns. */
#pragma once

#include "contact/table.h"
#include "model/step.h"
#include "parallel/domain.h"

/* While the table is of the bodies. How fast the deep overlaps of this rank's stiff elastic contacts swing,
   in radii; 0 unless the steps are automatic. */
double fastest_squeezing(const ContactTable *table, const Domain *domain, const Step *step);

/* `otherwise` is the length that the speeds allow. */
double limit_by_squeezing(double fastest, double otherwise);

/* The step that meets such a blow must be short already. This is how many times as fast as they approach each
   other the two count, or 0 if the blow is slight. The heavy one outweighs the other. */
double crushing_haste(const Body *light, const Body *heavy, double approach, const Controls *controls);
