#ifndef TALUS_VERSION_H
#define TALUS_VERSION_H

#define TALUS_VERSION "0.1.0"

#endif
