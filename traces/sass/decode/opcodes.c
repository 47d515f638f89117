#include "traces/sass/decode/opcodes.h"

#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "traces/sass/decode/mma.h"
#include "traces/sass/decode/modifiers.h"
#include "traces/sass/decode/register_lists.h"

enum { STACK_POINTER = REG_GENERAL + 1 };

enum result_layout {
    RESULTS_DEFAULT, /* any predicates, a register, any predicates */
    RESULTS_NONE,
    RESULTS_ONE,
    RESULTS_TWO,
    RESULTS_ALL_BUT_LAST,
};

struct opcode_info {
    const char *names; /* separated by spaces; a U prefix gives the uniform-datapath variant */
    enum op_class op;
    enum sass_operation operation;
    enum result_layout result_layout;
};

/* Each does two FP32 operations, on register pairs. */
#define PAIRED_FP32_OPCODES "FFMA2 FADD2 FMUL2"

static const struct opcode_info opcodes[] = {
    { "FFMA FFMA32I", OP_FP32, SASS_FLOAT_MULTIPLY_ADD, RESULTS_DEFAULT },
    { "FADD FADD32I", OP_FP32, SASS_FLOAT_ADD, RESULTS_DEFAULT },
    { "FMUL FMUL32I", OP_FP32, SASS_FLOAT_MULTIPLY, RESULTS_DEFAULT },
    { "FSWZADD FHADD FHFMA " PAIRED_FP32_OPCODES, OP_FP32, SASS_UNKNOWN, RESULTS_DEFAULT },
    { "FMNMX FMNMX3", OP_INT, SASS_FLOAT_MIN_MAX, RESULTS_ONE },
    { "FSEL", OP_INT, SASS_FLOAT_SELECT, RESULTS_ONE },
    { "FSETP", OP_INT, SASS_FLOAT_COMPARE, RESULTS_TWO },
    { "FSET", OP_INT, SASS_FLOAT_SET, RESULTS_ONE },
    { "FCHK", OP_SFU, SASS_DIVISION_CHECK, RESULTS_ONE },
    { "MUFU", OP_SFU, SASS_FLOAT_SPECIAL_FUNCTION, RESULTS_ONE },
    { "DFMA", OP_FP64, SASS_FLOAT_MULTIPLY_ADD, RESULTS_ONE },
    { "DADD", OP_FP64, SASS_FLOAT_ADD, RESULTS_ONE },
    { "DMUL", OP_FP64, SASS_FLOAT_MULTIPLY, RESULTS_ONE },
    { "DSETP", OP_FP64, SASS_FLOAT_COMPARE, RESULTS_TWO },
    { "HFMA2", OP_FP16, SASS_HALF_CONSTANT, RESULTS_ONE },
    { "HADD2 HMUL2 HSET2 HMNMX2 VHMNMX HADD2_32I HMUL2_32I HFMA2_32I", OP_FP16, SASS_UNKNOWN,
      RESULTS_ONE },
    { "HSETP2", OP_FP16, SASS_UNKNOWN, RESULTS_TWO },
    { "HMMA IMMA DMMA BMMA QMMA OMMA", OP_TENSOR, SASS_UNKNOWN, RESULTS_ONE },
    { "F2F", OP_CONVERT, SASS_FLOAT_TO_FLOAT, RESULTS_ONE },
    { "F2I", OP_CONVERT, SASS_FLOAT_TO_INTEGER, RESULTS_ONE },
    { "I2F", OP_CONVERT, SASS_INTEGER_TO_FLOAT, RESULTS_ONE },
    { "FRND", OP_CONVERT, SASS_FLOAT_ROUND, RESULTS_ONE },
    { "I2FP", OP_INT, SASS_INTEGER_TO_FLOAT, RESULTS_ONE },
    { "F2FP F2IP I2I I2IP VABSDIFF VABSDIFF4 LEPC CLEA B2R GETLMEMBASE", OP_INT, SASS_UNKNOWN,
      RESULTS_DEFAULT },
    { "IMAD IMUL", OP_INT_MUL, SASS_MULTIPLY_ADD, RESULTS_DEFAULT },
    { "IDP IDP4A", OP_INT_MUL, SASS_UNKNOWN, RESULTS_ONE },
    { "VIADD", OP_INT_ON_MUL, SASS_ADD, RESULTS_DEFAULT },
    { "IADD3 IADD IADD32I", OP_INT, SASS_ADD, RESULTS_DEFAULT },
    { "MOV MOV32I CS2R CS2UR R2UR RPCMOV", OP_INT, SASS_MOVE, RESULTS_DEFAULT },
    { "LEA", OP_INT, SASS_SHIFT_ADD, RESULTS_DEFAULT },
    { "SHF", OP_INT, SASS_SHIFT, RESULTS_ONE },
    { "LOP3", OP_INT, SASS_LOGIC, RESULTS_DEFAULT },
    { "SEL", OP_INT, SASS_SELECT, RESULTS_ONE },
    { "IMNMX VIMNMX", OP_INT, SASS_MIN_MAX, RESULTS_DEFAULT },
    { "VIMNMX3", OP_INT, SASS_MIN_MAX_OF_THREE, RESULTS_ONE },
    { "VIADDMNMX", OP_INT, SASS_ADD_MIN_MAX, RESULTS_ONE },
    { "IABS", OP_INT, SASS_ABSOLUTE, RESULTS_ONE },
    { "PRMT", OP_INT, SASS_PERMUTE, RESULTS_ONE },
    { "SGXT", OP_INT, SASS_EXTEND, RESULTS_ONE },
    { "BMSK", OP_INT, SASS_BIT_MASK, RESULTS_ONE },
    { "POPC", OP_SFU, SASS_POPULATION_COUNT, RESULTS_ONE },
    { "FLO", OP_SFU, SASS_LEADING_ONE, RESULTS_DEFAULT },
    { "BREV", OP_SFU, SASS_BIT_REVERSE, RESULTS_ONE },
    { "ISETP", OP_INT, SASS_COMPARE, RESULTS_TWO },
    { "PLOP3", OP_INT, SASS_PREDICATE_LOGIC, RESULTS_TWO },
    { "P2R P2UR", OP_INT, SASS_PACK_PREDICATES, RESULTS_ONE },
    { "R2P R2UP", OP_INT, SASS_UNPACK_PREDICATES, RESULTS_ONE },
    { "VOTE VOTEU", OP_INT, SASS_VOTE, RESULTS_ALL_BUT_LAST },
    { "SHFL", OP_SHUFFLE, SASS_SHUFFLE, RESULTS_TWO },
    { "MATCH", OP_SHUFFLE, SASS_MATCH, RESULTS_DEFAULT },
    { "REDUX CREDUX", OP_SHUFFLE, SASS_REDUCE_LANES, RESULTS_ONE },
    { "MOVM", OP_SHUFFLE, SASS_UNKNOWN, RESULTS_ONE },
    { "S2R S2UR", OP_SPECIAL_REGISTER, SASS_MOVE, RESULTS_ONE },
    { "LDC LDCU", OP_CONSTANT, SASS_MOVE, RESULTS_ONE },
    { "LDG LDS LDL LD", OP_LOAD, SASS_LOAD, RESULTS_DEFAULT },
    { "LDSM LDGMC", OP_LOAD, SASS_UNKNOWN, RESULTS_ONE },
    { "STG STS STL ST STSM USTGR", OP_STORE, SASS_UNKNOWN, RESULTS_NONE },
    { "ATOM ATOMG ATOMS", OP_ATOMIC, SASS_UNKNOWN, RESULTS_DEFAULT },
    { "RED REDG UREDGR", OP_REDUCE, SASS_UNKNOWN, RESULTS_NONE },
    { "TEX TLD TLD4 TXD TMML TXQ", OP_TEXTURE, SASS_UNKNOWN, RESULTS_TWO },
    { "SULD SUATOM", OP_TEXTURE, SASS_UNKNOWN, RESULTS_DEFAULT },
    { "SUST SURED", OP_STORE, SASS_UNKNOWN, RESULTS_NONE },
    { "LDGSTS", OP_ASYNC_COPY, SASS_UNKNOWN, RESULTS_NONE },
    { "LDGDEPBAR", OP_ASYNC_COMMIT, SASS_UNKNOWN, RESULTS_NONE },
    { "DEPBAR", OP_ASYNC_WAIT, SASS_UNKNOWN, RESULTS_NONE },
    { "MEMBAR", OP_FENCE, SASS_UNKNOWN, RESULTS_NONE },
    { "BAR", OP_BARRIER, SASS_WARP_SYNC, RESULTS_NONE },
    { "BRA JMP CALL", OP_BRANCH, SASS_JUMP, RESULTS_NONE },
    { "BRX BRXU JMX JMXU", OP_BRANCH, SASS_JUMP_INDIRECT, RESULTS_NONE },
    { "RET", OP_BRANCH, SASS_RETURN, RESULTS_NONE },
    { "EXIT KILL BPT", OP_BRANCH, SASS_EXIT, RESULTS_NONE },
    { "BSSY", OP_NOP, SASS_CONVERGENCE_SETUP, RESULTS_NONE },
    { "BSYNC", OP_BRANCH, SASS_CONVERGENCE_SYNC, RESULTS_NONE },
    { "BMOV", OP_INT, SASS_CONVERGENCE_SAVE, RESULTS_NONE },
    { "BREAK", OP_NOP, SASS_CONVERGENCE_BREAK, RESULTS_NONE },
    { "WARPSYNC", OP_BRANCH, SASS_WARP_SYNC, RESULTS_NONE },
    { "NOP YIELD ERRBAR CGAERRBAR CCTL CCTLL CCTLT ENDCOLLECTIVE PMTRIG FENCE SETCTAID SETLMEMBASE",
      OP_NOP, SASS_UNKNOWN, RESULTS_NONE },
    { "NANOSLEEP", OP_SLEEP, SASS_UNKNOWN, RESULTS_NONE },
    { "QSPC", OP_INT, SASS_UNKNOWN, RESULTS_DEFAULT },
    /* From compute capability 9.0. A name with a modifier takes precedence over the bare opcode. */
    { "HGMMA IGMMA QGMMA BGMMA", OP_WARPGROUP_MMA, SASS_UNKNOWN, RESULTS_ONE },
    { "WARPGROUP.DEPBAR", OP_WARPGROUP_WAIT, SASS_UNKNOWN, RESULTS_NONE },
    { "SYNCS.EXCH", OP_MBARRIER, SASS_MBARRIER_INIT, RESULTS_ONE },
    { "SYNCS.ARRIVE", OP_MBARRIER, SASS_MBARRIER_ARRIVE, RESULTS_ONE },
    { "SYNCS.PHASECHK", OP_MBARRIER, SASS_MBARRIER_TEST, RESULTS_ONE },
    { "ARRIVES", OP_MBARRIER, SASS_MBARRIER_ARRIVE_AFTER_COPIES, RESULTS_NONE },
    { "SYNCS STAS REDAS UGETNEXTWORKID", OP_MBARRIER, SASS_UNKNOWN, RESULTS_NONE },
    { "UCGABAR_ARV", OP_NOP, SASS_CLUSTER_ARRIVE, RESULTS_NONE },
    { "UCGABAR_WAIT", OP_NOP, SASS_CLUSTER_WAIT, RESULTS_NONE },
    { "UTMALDG", OP_ASYNC_COPY, SASS_TENSOR_COPY, RESULTS_NONE },
    { "UTMASTG UTMAREDG", OP_STORE, SASS_TENSOR_COPY, RESULTS_NONE },
    { "UBLKCP.G UBLKRED.G", OP_STORE, SASS_LINEAR_COPY, RESULTS_NONE },
    { "UBLKCP UBLKRED", OP_ASYNC_COPY, SASS_LINEAR_COPY, RESULTS_NONE },
    { "UTMACMDFLUSH", OP_ASYNC_COMMIT, SASS_UNKNOWN, RESULTS_NONE },
    { "ELECT", OP_INT, SASS_ELECT, RESULTS_TWO },
    { "USETMAXREG.TRY_ALLOC", OP_UNIFORM, SASS_ALLOCATE_REGISTERS, RESULTS_ONE },
    { "NANOSLEEP.SYNCS WARPGROUP WARPGROUPSET USETMAXREG USETSHMSZ ACQBULK PREEXIT UTMAPF UBLKPF "
      "UTMACCTL",
      OP_NOP, SASS_UNKNOWN, RESULTS_NONE },
    /* From compute capability 10.0. None of tcgen05's MMAs and tensor memory transfers has a shape
     * that mma_decode() accepts. */
    { "UTCHMMA UTCIMMA UTCQMMA UTCOMMA UTCMXQMMA UTCCP UTCSHIFT STTM STT", OP_TENSOR, SASS_UNKNOWN,
      RESULTS_NONE },
    { "LDTM LDT", OP_TENSOR, SASS_UNKNOWN, RESULTS_ONE },
    { "UTCATOMSWS", OP_UNIFORM, SASS_UNKNOWN, RESULTS_DEFAULT },
    { "UTCBAR UVIRTCOUNT UMEMSETS", OP_UNIFORM, SASS_UNKNOWN, RESULTS_NONE },
    { "ACQSHMINIT", OP_NOP, SASS_UNKNOWN, RESULTS_NONE },
    /* Before compute capability 7.0. */
    { "XMAD IMADSP IMAD32I IMUL32I", OP_INT_MUL, SASS_UNKNOWN, RESULTS_DEFAULT },
    { "SHL SHR LOP LOP32I ISCADD ISCADD32I BFE BFI ICMP FCMP ISET PSET PSETP CSET CSETP RRO",
      OP_INT, SASS_UNKNOWN, RESULTS_DEFAULT },
    { "DMNMX DSET", OP_FP64, SASS_UNKNOWN, RESULTS_DEFAULT },
    { "TEXS TLDS TLD4S", OP_TEXTURE, SASS_UNKNOWN, RESULTS_TWO },
    { "SYNC BRK CONT CAL JCAL", OP_BRANCH, SASS_UNKNOWN, RESULTS_NONE },
    { "SSY PBK PCNT PRET TEXDEPBAR", OP_NOP, SASS_UNKNOWN, RESULTS_NONE },
};

static const struct opcode_info unknown_opcode = { "", OP_UNKNOWN, SASS_UNKNOWN, RESULTS_DEFAULT };

static const struct opcode_info *find_opcode(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(opcodes); i++)
        if (find_word_index(opcodes[i].names, name, length) >= 0)
            return &opcodes[i];
    return &unknown_opcode;
}

static int count_results(const struct sass_instruction *instruction, enum result_layout layout)
{
    const struct sass_operand *operands = instruction->operands;
    int count = 0;

    if (layout == RESULTS_ALL_BUT_LAST)
        return MAX(instruction->operand_count - 1, 0);
    if (layout != RESULTS_DEFAULT)
        return MIN((int)layout - RESULTS_NONE, instruction->operand_count);
    while (count < instruction->operand_count && operands[count].kind == OPERAND_PREDICATE)
        count++;
    if (count == instruction->operand_count || operands[count].kind != OPERAND_REGISTER)
        return count;
    for (count++; count < instruction->operand_count && operands[count].kind == OPERAND_PREDICATE;)
        count++;
    return count;
}

static bool is_floating_point(struct number_type type)
{
    return type.kind == 'F' || type.kind == 'B';
}

static bool is_packed_integer(const struct sass_instruction *instruction)
{
    const enum sass_operation operation = instruction->operation;

    return instruction->types[0].bit_count * instruction->vector_length == 32 &&
           (operation == SASS_ADD || (operation >= SASS_MIN_MAX && operation <= SASS_ADD_MIN_MAX));
}

/* Whether execute_instruction() would compute wrong results by treating `instruction` as the
 * default form of its opcode. */
static bool is_unsupported_variant(const struct sass_instruction *instruction)
{
    if (instruction->operation == SASS_LOAD || sass_is_sync_op(instruction) ||
        instruction->operation >= FIRST_FLOW_OPERATION)
        return false;
    /* A minimum or maximum may also report which source it selected. */
    for (int i = 0; instruction->operation == SASS_MIN_MAX && i < instruction->result_count; i++) {
        const struct sass_operand *result = &instruction->operands[i];

        if (result->kind == OPERAND_PREDICATE && result->reg != REG_TRUE &&
            result->reg != REG_UNIFORM_TRUE)
            return true;
    }
    return instruction->has_unsupported_modifier ||
           (instruction->vector_length > 1 && !is_packed_integer(instruction)) ||
           (instruction->operation == SASS_REDUCE_LANES &&
            is_floating_point(instruction->types[0]));
}

/* Fills in the 32-bit or FP64 default types, which a mnemonic omits. */
static void complete_types(struct sass_instruction *instruction, enum op_class op)
{
    const enum sass_operation operation = instruction->operation;
    struct number_type float_type = { 'F', op == OP_FP64 ? 64 : 32 };
    struct number_type integer_type = { 'S', 32 };

    if (operation == SASS_FLOAT_TO_FLOAT || operation < FIRST_FLOAT_OPERATION ||
        operation >= FIRST_FLOW_OPERATION)
        return;
    for (int i = 0; i < 2; i++)
        if (instruction->types[i].bit_count)
            *(strchr("FB", instruction->types[i].kind) ? &float_type : &integer_type) =
                instruction->types[i];
    instruction->types[0] = operation == SASS_FLOAT_TO_INTEGER ? integer_type : float_type;
    instruction->types[1] = operation == SASS_INTEGER_TO_FLOAT ? integer_type : float_type;
}

static int get_access_bytes(const char *mnemonic, const struct sass_instruction *instruction)
{
    const int bits = instruction->types[0].bit_count * instruction->vector_length;

    /* LDSM and STSM end in a count of matrices. Each is 4 bytes a lane, or 8 if it is 16 x 16. */
    if (strncmp(mnemonic, "LDSM.", 5) == 0 || strncmp(mnemonic, "STSM.", 5) == 0)
        return (strstr(mnemonic, "1616") ? 8 : 4) *
               (int)MIN(MAX(strtol(strrchr(mnemonic, '.') + 1, nullptr, 10), 1), 4);
    return bits ? MIN(bits / 8, SECTOR_BYTES) : 4;
}

static bool is_paired_fp32(const char *mnemonic)
{
    return find_word_index(PAIRED_FP32_OPCODES, mnemonic, strcspn(mnemonic, ".")) >= 0;
}

/* `LDG.256 high, low, address, mask` loads each 16-byte half into its own registers. The optional
 * mask selects the words that are written, to consecutive registers. The low half is moved to
 * operand 0, where every other load has its first word. */
static void split_256_bit_load(struct sass_instruction *instruction)
{
    struct sass_operand *operands = instruction->operands;
    const struct sass_operand high = operands[0];
    const uint32_t mask = operands[3].kind == OPERAND_INTEGER ? (uint32_t)operands[3].value : 0xff;

    instruction->result_count = 2;
    instruction->skipped_word_mask = (uint8_t)~mask;
    operands[0] = operands[1];
    operands[1] = high;
    operands[0].word_count = (uint8_t)__builtin_popcount(mask & 0x0f);
    operands[1].word_count = (uint8_t)__builtin_popcount(mask & 0xf0);
}

/* Sets word_count, the number of registers that each operand spans. */
static void set_operand_widths(struct sass_instruction *instruction,
                               const struct instruction *trace_instruction, const char *mnemonic)
{
    const bool is_float = instruction->operation >= FIRST_FLOAT_OPERATION &&
                          instruction->operation < FIRST_FLOW_OPERATION;
    const bool is_multiply = instruction->operation == SASS_MULTIPLY_ADD;
    int result_word_count = 1;
    int source_word_count = 1;

    if (is_float) {
        result_word_count = MAX(instruction->types[0].bit_count / 32, 1);
        source_word_count = MAX(instruction->types[1].bit_count / 32, 1);
    } else if (trace_instruction->bytes_per_lane) {
        result_word_count = source_word_count =
            MIN(MAX(trace_instruction->bytes_per_lane / 4, 1), 4);
    } else if (instruction->types[0].kind == 0 || instruction->operation == SASS_COMPARE ||
               instruction->operation == SASS_MIN_MAX) {
        result_word_count = source_word_count = MAX(instruction->types[0].bit_count / 32, 1);
    }
    if (sass_has_modifier(instruction, MOD_WIDE) || is_paired_fp32(mnemonic) ||
        (strncmp(mnemonic, "CS2", 3) == 0 && !instruction->types[0].bit_count))
        result_word_count = 2;
    for (int i = 0; i < instruction->operand_count; i++) {
        struct sass_operand *operand = &instruction->operands[i];
        const bool is_wide_addend =
            is_multiply && i == instruction->result_count + 2 &&
            (sass_has_modifier(instruction, MOD_WIDE) || sass_has_modifier(instruction, MOD_HI));

        if (operand->kind != OPERAND_ADDRESS)
            operand->word_count =
                (uint8_t)(i < instruction->result_count ? result_word_count
                          : is_wide_addend ? 2
                                           : MAX(source_word_count, operand->word_count));
    }
    if (trace_instruction->op == OP_LOAD && trace_instruction->bytes_per_lane == 32 &&
        instruction->operand_count > 2 && instruction->operands[2].kind == OPERAND_ADDRESS)
        split_256_bit_load(instruction);
    /* An arrival's token has the phase in its second word. */
    if (instruction->operation == SASS_MBARRIER_ARRIVE)
        instruction->operands[0].word_count = 2;
}

/* Each address operand of a bulk copy is a register pair: a shared memory address and an mbarrier,
 * or a 64-bit global address. */
static void decode_bulk_copy_operands(const char *mnemonic, struct sass_instruction *instruction,
                                      struct instruction *trace_instruction)
{
    trace_instruction->amount = AMOUNT_BULK;
    trace_instruction->bytes_per_lane = BULK_LANE_BYTES;
    trace_instruction->bypasses_l1 = 1;
    instruction->is_logged = false;
    instruction->operands[0].word_count = instruction->operands[1].word_count = 2;
    /* From one block's shared memory to another's. */
    if (strstr(mnemonic, ".S.S"))
        *trace_instruction = (struct instruction){ .op = OP_MBARRIER };
}

static int64_t get_integer_operand(const struct sass_instruction *instruction, int index)
{
    const struct sass_operand *operand = &instruction->operands[index];

    return index < instruction->operand_count && operand->kind == OPERAND_INTEGER ? operand->value
                                                                                  : 0;
}

/* Adjusts the opcode's timing class, and sets `amount`, by the modifiers and operands. */
static void refine_timing_class(const char *mnemonic, struct sass_instruction *instruction,
                                struct instruction *trace_instruction)
{
    const bool is_wide =
        sass_has_modifier(instruction, MOD_WIDE) || sass_has_modifier(instruction, MOD_HI);
    const struct sass_operand *first_source = &instruction->operands[instruction->result_count];

    switch (trace_instruction->op) {
    case OP_FP32:
        trace_instruction->amount = is_paired_fp32(mnemonic) ? 2 : 0;
        break;
    case OP_INT_MUL:
        trace_instruction->amount = is_wide ? 2 : 1;
        if (!is_wide &&
            (sass_has_modifier(instruction, MOD_MOV) || sass_has_modifier(instruction, MOD_IADD) ||
             sass_has_modifier(instruction, MOD_SHL) || sass_has_modifier(instruction, MOD_X) ||
             first_source->reg == REG_ZERO))
            trace_instruction->op = OP_INT_ON_MUL;
        break;
    case OP_FP16:
        if (instruction->operation == SASS_HALF_CONSTANT)
            trace_instruction->op = OP_INT_ON_MUL;
        break;
    case OP_CONVERT:
        trace_instruction->amount =
            instruction->types[0].bit_count == 64 || instruction->types[1].bit_count == 64 ? 2 : 1;
        break;
    case OP_TENSOR:
    case OP_WARPGROUP_MMA:
        mma_decode(mnemonic, instruction, trace_instruction);
        break;
    case OP_BARRIER:
        trace_instruction->op =
            sass_has_modifier(instruction, MOD_ARV) ? OP_BARRIER_ARRIVE : OP_BARRIER;
        trace_instruction->amount = (uint16_t)(get_integer_operand(instruction, 0) & 15);
        trace_instruction->barrier_warp_count =
            (uint8_t)(get_integer_operand(instruction, 1) / WARP_LANES & 63);
        break;
    case OP_WARPGROUP_WAIT:
    case OP_ASYNC_WAIT:
        trace_instruction->amount = (uint16_t)(get_integer_operand(instruction, 1) & 63);
        break;
    case OP_SLEEP:
        trace_instruction->amount =
            (uint16_t)MIN(MAX(get_integer_operand(instruction, 0), 0), UINT16_MAX);
        break;
    case OP_ATOMIC:
    case OP_REDUCE:
        trace_instruction->amount = strstr(mnemonic, ".POPC")                  ? ATOMIC_INCREMENT
                                    : is_floating_point(instruction->types[0]) ? ATOMIC_FLOAT
                                                                               : ATOMIC_INTEGER;
        break;
    case OP_FENCE:
        /* A store is immediately visible to the warps of its own block. */
        trace_instruction->op = sass_has_modifier(instruction, MOD_CTA) ? OP_NOP : OP_FENCE;
        break;
    case OP_LOAD:
    case OP_ASYNC_COPY:
        trace_instruction->bypasses_l1 =
            sass_has_modifier(instruction, MOD_BYPASS) || sass_has_device_scope(instruction);
        break;
    default:
        break;
    }
}

void opcode_classify(const char *mnemonic, struct sass_instruction *instruction,
                     struct instruction *trace_instruction)
{
    const size_t length = strcspn(mnemonic, ".");
    const struct opcode_info *opcode = find_opcode(
        mnemonic, mnemonic[length] ? length + 1 + strcspn(mnemonic + length + 1, ".") : 0);

    if (opcode == &unknown_opcode)
        opcode = find_opcode(mnemonic, length);
    if (opcode == &unknown_opcode && mnemonic[0] == 'U') {
        opcode = find_opcode(mnemonic + 1, length - 1);
        instruction->is_uniform = opcode != &unknown_opcode;
    }
    modifiers_parse(mnemonic, instruction);
    instruction->operation = opcode->operation;
    if (!instruction->has_explicit_result_count)
        instruction->result_count = (uint8_t)count_results(instruction, opcode->result_layout);

    if (is_unsupported_variant(instruction))
        instruction->operation = SASS_UNKNOWN;
    /* Compilers load a constant with -0 x 0 + constant in half precision. */
    if (instruction->operation == SASS_HALF_CONSTANT &&
        (instruction->operands[1].reg != REG_ZERO ||
         instruction->operands[3].kind != OPERAND_FLOAT))
        instruction->operation = SASS_UNKNOWN;
    /* Code for compute capability 7.x clears a convergence barrier before each use, by saving it to
     * RZ. */
    if (instruction->operation == SASS_CONVERGENCE_SAVE &&
        instruction->operands[0].kind == OPERAND_REGISTER &&
        instruction->operands[0].reg == REG_ZERO)
        instruction->operation = SASS_UNKNOWN;
    if (strncmp(mnemonic, "R2UR", length) == 0 && instruction->result_count == 2)
        instruction->operation = SASS_READ_FIRST_LANE;
    instruction->is_atomic_swap =
        opcode->op == OP_ATOMIC && (strstr(mnemonic, ".CAS") || strstr(mnemonic, ".EXCH"));
    instruction->is_spill =
        (strncmp(mnemonic, "LDL", 3) == 0 || strncmp(mnemonic, "STL", 3) == 0) &&
        instruction->operands[mnemonic[0] == 'L'].reg == STACK_POINTER;
    instruction->is_warpgroup_arrive = strcmp(mnemonic, "WARPGROUP.ARRIVE") == 0;
    complete_types(instruction, opcode->op);

    const bool is_memory_access = opcode->op >= OP_LOAD && opcode->op <= OP_ASYNC_COPY;
    trace_instruction->op = (uint8_t)opcode->op;
    if (is_memory_access || opcode->op == OP_CONSTANT)
        trace_instruction->bytes_per_lane = (uint8_t)get_access_bytes(mnemonic, instruction);
    instruction->is_logged =
        (is_memory_access && opcode->op != OP_TEXTURE && strncmp(mnemonic, "SU", 2) != 0) ||
        opcode->op == OP_BARRIER;
    set_operand_widths(instruction, trace_instruction, mnemonic);
    refine_timing_class(mnemonic, instruction, trace_instruction);
    if (instruction->operation == SASS_TENSOR_COPY || instruction->operation == SASS_LINEAR_COPY)
        decode_bulk_copy_operands(mnemonic, instruction, trace_instruction);
    if (instruction->is_uniform)
        *trace_instruction = (struct instruction){ .op = OP_UNIFORM };

    const struct register_list writes = sass_get_written_registers(instruction);
    const struct register_list reads = sass_get_read_registers(instruction);
    /* A warpgroup MMA's results are no register dependence: only an OP_WARPGROUP_WAIT waits for
     * them. */
    trace_instruction->write_count =
        opcode->op == OP_WARPGROUP_MMA ? 0 : (uint8_t)MIN(writes.count, MAX_WRITES);
    trace_instruction->read_count = (uint8_t)MIN(reads.count, MAX_READS);
    memcpy(trace_instruction->written_registers, writes.items,
           trace_instruction->write_count * sizeof *trace_instruction->written_registers);
    memcpy(trace_instruction->read_registers, reads.items,
           trace_instruction->read_count * sizeof *trace_instruction->read_registers);
}
