#ifndef KILN_EXPORT_H
#define KILN_EXPORT_H

/* Marks what libkiln exports. */
#define KILN_API __attribute__((visibility("default")))

#endif
