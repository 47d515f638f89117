#include "traces/capture/records/cubin.h"

#include <elf.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/text.h"

static struct byte_span get_subspan(struct byte_span file, uint64_t offset, uint64_t bytes)
{
    if (!file.data || offset > file.size || bytes > file.size - offset)
        return (struct byte_span){};
    return (struct byte_span){ (const char *)file.data + offset, bytes };
}

/* Copies entry `index` of `table`, or zeroes if `index` is out of range. */
static void read_table_entry(struct byte_span table, size_t index, void *entry, size_t bytes)
{
    const struct byte_span subspan = get_subspan(table, index * bytes, bytes);

    memset(entry, 0, bytes);
    if (subspan.size)
        memcpy(entry, subspan.data, bytes);
}

static const char *get_string(struct byte_span string_table, uint32_t offset)
{
    const struct byte_span suffix = get_subspan(string_table, offset, string_table.size - offset);

    return suffix.data && memchr(suffix.data, '\0', suffix.size) ? suffix.data : "";
}

static struct byte_span get_section_contents(struct byte_span file, struct byte_span headers,
                                             size_t index)
{
    Elf64_Shdr header;

    read_table_entry(headers, index, &header, sizeof header);
    return get_subspan(file, header.sh_offset, header.sh_type == SHT_NOBITS ? 0 : header.sh_size);
}

static void read_symbols(struct arena *arena, struct cubin *cubin, struct byte_span table,
                         struct byte_span names)
{
    for (size_t i = 0; i < table.size / sizeof(Elf64_Sym); i++) {
        Elf64_Sym symbol;

        read_table_entry(table, i, &symbol, sizeof symbol);
        VEC_PUSH(arena, &cubin->symbols,
                 (struct cubin_symbol){
                     .name = get_string(names, symbol.st_name),
                     .section_name = symbol.st_shndx < cubin->sections.count
                                         ? cubin->sections.items[symbol.st_shndx].name
                                         : "",
                     .is_function =
                         ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF,
                     .offset = (uint32_t)symbol.st_value,
                     .bytes = (uint32_t)symbol.st_size,
                 });
    }
}

struct cubin cubin_parse(struct arena *arena, struct byte_span file)
{
    struct cubin cubin = {};
    Elf64_Ehdr elf;
    Elf64_Shdr symbols = {};

    read_table_entry(file, 0, &elf, sizeof elf);
    if (memcmp(elf.e_ident, ELFMAG, SELFMAG) != 0)
        return cubin;

    const struct byte_span headers =
        get_subspan(file, elf.e_shoff, elf.e_shnum * sizeof(Elf64_Shdr));
    const struct byte_span names = get_section_contents(file, headers, elf.e_shstrndx);
    for (size_t i = 0; i < headers.size / sizeof(Elf64_Shdr); i++) {
        Elf64_Shdr header;

        read_table_entry(headers, i, &header, sizeof header);
        VEC_PUSH(arena, &cubin.sections,
                 (struct cubin_section){ get_string(names, header.sh_name),
                                         get_section_contents(file, headers, i) });
        symbols = header.sh_type == SHT_SYMTAB && !symbols.sh_size ? header : symbols;
    }
    read_symbols(arena, &cubin, get_subspan(file, symbols.sh_offset, symbols.sh_size),
                 get_section_contents(file, headers, symbols.sh_link));
    return cubin;
}

struct byte_span cubin_find_section(const struct cubin *cubin, const char *name)
{
    VEC_FOR_EACH (section, &cubin->sections)
        if (strcmp(section->name, name) == 0)
            return section->contents;
    return (struct byte_span){};
}

#define CODE_PREFIX ".text."

const char *cubin_get_function_name(const struct cubin_section *section)
{
    return text_starts_with(section->name, CODE_PREFIX) ? section->name + strlen(CODE_PREFIX)
                                                        : nullptr;
}

struct byte_span cubin_get_code(struct arena *arena, const struct cubin *cubin,
                                const char *function)
{
    return cubin_find_section(cubin, arena_printf(arena, CODE_PREFIX "%s", function));
}

/* .nv.info is a list of attributes, which `cuobjdump -elf` prints. An attribute of format
 * EIFMT_SVAL is followed by `size` bytes. */
uint32_t cubin_get_register_count(const struct cubin *cubin, size_t symbol_index)
{
    enum { HEADER_BYTES = 4, EIFMT_SVAL = 4, EIATTR_REGCOUNT = 0x2f };
    const struct byte_span attributes = cubin_find_section(cubin, ".nv.info");
    struct {
        uint8_t format, kind;
        uint16_t size;
        uint32_t symbol_index, value;
    } attribute;

    for (size_t offset = 0; offset < attributes.size;
         offset += HEADER_BYTES + (attribute.format == EIFMT_SVAL ? attribute.size : 0)) {
        read_table_entry(get_subspan(attributes, offset, attributes.size - offset), 0, &attribute,
                         sizeof attribute);
        if (attribute.format == EIFMT_SVAL && attribute.kind == EIATTR_REGCOUNT &&
            attribute.symbol_index == symbol_index)
            return attribute.value;
    }
    return 0;
}

/* The entry points of the device runtime that launch work. */
static bool is_launch_function(const char *name)
{
    return text_starts_with(name, "__cudaCDP2Launch") ||
           text_starts_with(name, "cudaLaunchDevice") || strcmp(name, "cudaGraphLaunch") == 0;
}

bool cubin_uses_device_launch(const struct cubin *cubin)
{
    VEC_FOR_EACH (symbol, &cubin->symbols)
        if (is_launch_function(symbol->name))
            return true;
    return false;
}

/* Only separately compiled code can launch work, and in such code each call has a relocation. */
bool cubin_function_uses_device_launch(const struct cubin *cubin, size_t symbol_index)
{
    static const struct {
        const char *prefix;
        size_t entry_bytes;
    } tables[] = { { ".rela", sizeof(Elf64_Rela) }, { ".rel", sizeof(Elf64_Rel) } };
    struct arena *arena = arena_new();
    bool *visited = ARENA_NEW(arena, bool, cubin->symbols.count);
    VEC(size_t) pending = {};
    bool uses_device_launch = false;

    VEC_PUSH(arena, &pending, symbol_index);
    while (pending.count && !uses_device_launch) {
        const size_t index = pending.items[--pending.count];

        if (index >= cubin->symbols.count || visited[index])
            continue;
        visited[index] = true;

        const char *name = cubin->symbols.items[index].name;
        uses_device_launch = is_launch_function(name);
        for (size_t i = 0; i < COUNT_OF(tables); i++) {
            const struct byte_span table = cubin_find_section(
                cubin, arena_printf(arena, "%s" CODE_PREFIX "%s", tables[i].prefix, name));

            for (size_t entry = 0; entry < table.size / tables[i].entry_bytes; entry++) {
                Elf64_Rela relocation = {};

                read_table_entry(table, entry, &relocation, tables[i].entry_bytes);
                VEC_PUSH(arena, &pending, ELF64_R_SYM(relocation.r_info));
            }
        }
    }
    arena_free(arena);
    return uses_device_launch;
}
