//@if buffer-header
#ifndef BUFFER_H
#define BUFFER_H

/* Room for one line of assembly, which may hold a whole path. */
typedef char LineBuffer[4200];

#endif
//@end
