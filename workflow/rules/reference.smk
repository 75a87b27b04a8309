from metabounds.dag.reference import (
    EXACT_TABLES,
    REFERENCE_FIGURES,
    REFERENCE_TABLES,
    STUDY_TABLES,
    recorded_settings,
)

# These rules have no outputs, so they always run, and no other rule can set off a refresh.
verification = recorded_settings(settings)


rule verify_quick:
    """Compare with the reference all but the MAML grid, of which one run is replayed."""
    input:
        expand("results/tables/{table}.csv", table=EXACT_TABLES),
        maml.history_files("replay"),
    log:
        "results/logs/verify_quick.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("reference.verify", verification),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to"


use rule verify_quick as verify with:
    input:
        expand("results/tables/{table}.csv", table=[*EXACT_TABLES, "figure4"]),
        maml.history_files("paper"),
    log:
        "results/logs/verify.log",
    localrule: True


use rule verify_quick as verify_studies with:
    input:
        expand("results/tables/{table}.csv", table=STUDY_TABLES),
    log:
        "results/logs/verify_studies.log",
    localrule: True


rule reference:
    """Replace results/reference and figures/reference with what the code gives now."""
    input:
        expand("results/tables/{table}.csv", table=REFERENCE_TABLES),
        expand("figures/{figure}.png", figure=REFERENCE_FIGURES),
    log:
        "results/logs/reference.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("reference.refresh", verification),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to"
