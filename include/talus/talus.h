/* Talus: rigid bodies with exact frictional contact, on any number of MPI ranks. Include this header alone.

   - A function marked "Collective" is called by all ranks of its handle's communicator, with the same
     arguments unless it says otherwise, and gives them all the same status. No other function communicates.
   - Get each definition struct from its talus_..._def(), and then change what differs. A call copies what it
     keeps, unless it says otherwise.
   - A function that can fail returns a status, and fills in its last argument unless that is null. A handle
     that could not be made is null. Freeing a null handle does nothing.
   - One thread at a time may call Talus. */
#ifndef TALUS_H
#define TALUS_H

#include "talus/files.h"
#include "talus/problem.h"
#include "talus/runtime.h"
#include "talus/scene.h"
#include "talus/simulation.h"
#include "talus/status.h"
#include "talus/steering.h"
#include "talus/table.h"
#include "talus/version.h"

#endif
