/* What a scene's automatic format may be, by the request's Accept header. */
#pragma once

#include "server/http/request.h"

/* Adjusts request->parsed.scene.output, and marks the reply as varying. Does nothing for a fixed format. */
void negotiate_format(struct request *request);
