/* The arrays that cross for each solve. Every rank moves its own between the host's and the commons, and the
   leader moves those of all between the commons and the device. The problem is the one on the host. */
#pragma once

#include "tiled/device/mirror.h"

void parcels_put_question(const Backend *backend, const Problem *problem, const double *impulse);
void parcels_send_questions(Backend *backend, const Problem *problem);

/* The first waits for the device. The second returns the velocity, which stays in the commons. */
void parcels_fetch_answers(Backend *backend, const Problem *problem, const Vector *velocity);
Vector *parcels_take_answer(const Backend *backend, const Problem *problem, double *impulse);
