#include "output/documents/report/sections.h"

bool section_render_run(ws_document *document, const struct section_request *request, ws_error *err)
{
    ws_question simulation = *request->inputs;

    simulation.group_by = WS_BY_KERNEL;
    simulation.compare_refit = ws_question_can_refit(&simulation);

    ws_result *result = ws_run(&simulation, err);
    if (!result) {
        ws_error_suggest_refit(err, &simulation);
        return false;
    }
    document->options.uses_total_time = false; /* the error band is of the kernel time */

    const bool ok = ws_document_add_result(document, &simulation, result, err);
    ws_result_free(result);
    return ok;
}

bool section_render_explanation(ws_document *document, const struct section_request *request,
                                ws_error *err)
{
    const ws_explain_options options = { document->options.uses_total_time,
                                         request->options->sweep_options };
    ws_explanation *explanation = ws_explain(request->inputs, &options, err);

    if (!explanation)
        return false;
    ws_document_add_explanation(document, request->inputs, explanation);
    ws_explanation_free(explanation);
    return true;
}

bool section_render_attribution(ws_document *document, const struct section_request *request,
                                ws_error *err)
{
    const ws_explain_options options = { document->options.uses_total_time,
                                         request->options->sweep_options };
    const ws_card *from = request->options->source_card;
    ws_attribution *attribution = ws_attribute(request->inputs, from, &options, err);

    if (!attribution)
        return false;
    ws_document_add_attribution(document, request->inputs, from, attribution);
    ws_attribution_free(attribution);
    return true;
}

bool section_render_sweep(ws_document *document, const struct section_request *request,
                          ws_error *err)
{
    ws_question *inputs =
        arena_copy(document->arena, request->inputs, request->input_count, sizeof *inputs);
    const ws_sweep_plan plan = {
        .inputs = inputs,
        .input_count = request->input_count,
        .input_paths = request->options->input_paths,
        .value_lists = { [WS_DIMENSION_SMS] = request->sm_counts,
                         [WS_DIMENSION_BLOCKS] = request->block_counts },
        .uses_total_time = document->options.uses_total_time,
    };

    for (size_t i = 0; i < request->input_count; i++)
        inputs[i].group_by = WS_BY_KERNEL;

    ws_curves *curves = ws_curves_new(&plan, err);
    const bool ok = curves && ws_curves_run(curves, &request->options->sweep_options, err) &&
                    ws_document_add_curves(document, curves, err);
    ws_curves_free(curves);
    return ok;
}

bool section_render_fit(ws_document *document, const struct section_request *request, ws_error *err)
{
    const ws_report_options *options = request->options;
    ws_question simulation = *request->inputs;
    const ws_fit_goal goal =
        ws_fit_make_goal(simulation.trace, options->within_pct, options->target_us,
                         options->sm_step, document->options.uses_total_time);

    simulation.group_by = WS_BY_KERNEL;
    if (!ws_fit_check_group_size(&simulation, nullptr))
        simulation.group_by = WS_BY_NOTHING;
    simulation.compare_refit = ws_question_can_refit(&simulation);

    ws_fit *fit = ws_fit_run(&simulation, &goal, &options->sweep_options, err);
    if (!fit) {
        ws_error_suggest_refit(err, &simulation);
        return false;
    }

    const bool meets_goal = ws_document_add_fit(document, &simulation, fit, err);
    ws_fit_free(fit);
    return meets_goal;
}

bool section_render_amdahl(ws_document *document, const struct section_request *request,
                           ws_error *err)
{
    const ws_amdahl_options options = { .cpu_us = request->options->cpu_us,
                                        .sweep = request->options->sweep_options };
    ws_amdahl *amdahl = ws_amdahl_run(request->inputs, &options, err);

    if (!amdahl)
        return false;
    ws_document_add_amdahl(document, request->inputs, amdahl, (ws_value_list){});
    ws_amdahl_free(amdahl);
    return true;
}
