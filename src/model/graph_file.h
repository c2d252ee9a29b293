/* hotpickle's own file: a loaded set, before any filter or analysis. export/graph.c writes it and
 * read/graph.c reads it. Every release must go on reading every earlier version.
 *
 *   file     = one or more parts, so that `cat` merges files
 *   part     = magic, version:u32, length:u64, crc32:u32, body       (little-endian)
 *   body     = list(profile), list(id:text, message:text)
 *   profile  = unit:text, event:text, method, evidence, traits, input_count,
 *              total:number, samples:number, rounding:number,
 *              list(text), list(function), list(frame), list(node), list(row), list(edge),
 *              and from version 2: list(label), list(calls), list(kept)
 *              and from version 3: list(stretches)
 *              and from version 4: list(stray), list(missed)
 *   function = name, file, module, line, kind, scaled, ambiguity
 *   frame    = function, line, step, inlined
 *   node     = distance back to the parent, frame, self:number       (the root has only `self`)
 *   row      = frame, command, costs
 *   edge     = caller, callee, costs
 *   costs    = self:number, total:number, calls:number, primitive_calls:number
 *   label    = path:text, count:number, nanoseconds:number           (see model/counts.h)
 *   calls    = key, traffic
 *   kept     = key, bytes:number, file:text
 *   stretches = key, count:number, nanoseconds:number
 *   stray    = operation:text, traffic
 *   missed   = operation:text, reason:text
 *   traffic  = calls:number, bytes:number, and from version 4: unsized:number
 *   key      = path:text, operation:text, name:text, file:text, line
 *
 * A part is written as the lowest version that holds it, for earlier releases to read. Before
 * version 4 there are only the standard operations. That of stretches means nothing.
 *
 * Bare fields are LEB128 integers: enum values, or indexes into the profile's earlier lists. A list
 * or text starts with its length. A number is twice a whole number, or one of the odd marks below.
 */
#ifndef HP_MODEL_GRAPH_FILE_H
#define HP_MODEL_GRAPH_FILE_H

#define HP_GRAPH_MAGIC "\x89HPG\r\n\x1a\n"

enum { HP_GRAPH_VERSION = 4 };

enum {
    HP_GRAPH_UNKNOWN = 1,
    HP_GRAPH_DOUBLE = 3, /* eight bytes follow */
};

#endif
