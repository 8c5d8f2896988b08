/* Reads a field of vectors from a VTK image: an XML file (.vti), or a legacy one of structured points. */
#pragma once

#include "formats/images/image_request.h"
#include "geometry/vector_field.h"

bool image_file_parse(const ImageRequest *request, VectorField *field);
