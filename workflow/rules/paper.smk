rule notation_table:
    """Copy the table of symbols."""
    output:
        table("notation", "The paper"),
    log:
        "results/logs/notation_table.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("notation", resource="workflow/resources/notation.csv"),
    shell:
        "{params.launch:q} {params.job:q} {log:q} --to {output:q}"


rule hyperparameter_table:
    """List MAML's settings, as the config has them."""
    output:
        table("hyperparameters", "The paper"),
    log:
        "results/logs/hyperparameter_table.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job(
            "maml.hyperparameters",
            maml=settings.maml.model_dump(exclude={"engine", "device", "runs_per_job"}),
        ),
    shell:
        "{params.launch:q} {params.job:q} {log:q} --to {output:q}"


rule typeset_table:
    """Write a table as Markdown and as LaTeX."""
    input:
        "results/tables/{table}.csv",
    output:
        multiext("results/tables/{table}", ".md", ".tex"),
    log:
        "results/logs/typeset_table/{table}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("typeset"),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule published_table:
    """Set our values beside the published ones."""
    input:
        "results/tables/figure3.csv",
        "results/tables/figure4.csv",
    output:
        table("published", "Against the publication"),
    log:
        "results/logs/published_table.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("published", resource="workflow/resources/published_values.csv"),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule published_figure:
    """Draw both sets of curves."""
    input:
        "results/tables/published.csv",
    output:
        figure("published", "Against the publication"),
    log:
        "results/logs/published_figure.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("draw", plot="published"),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule paper:
    """Every figure and table of the paper, and the comparison with it."""
    input:
        expand("figures/figure{number}.pdf", number=[1, 2, 3, 4]),
        expand("results/tables/{table}.tex", table=["notation", "hyperparameters"]),
        "figures/published.pdf",
