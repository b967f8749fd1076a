#!/bin/sh
# Prints 100,000 lines of a made-up access log, in the Common Log Format.
# A few pages get most requests, and one request in twenty fails.
awk 'BEGIN {
	srand(1)
	for (line = 0; line < 100000; line++) {
		page = int(2000 ^ rand())
		status = rand() < 0.05 ? 500 + int(4 * rand()) : 200
		printf "192.0.2.%d - - [01/Jan/2026:00:00:00 +0000] \"GET /page/%d HTTP/1.1\" %d %d\n",
			1 + 254 * rand(), page, status, 20000 * rand()
	}
}'
