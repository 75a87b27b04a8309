rule typeset_table:
    """Write a table as Markdown and as LaTeX."""
    input:
        table="results/tables/{table}.csv",
    output:
        md="results/tables/{table}.md",
        tex="results/tables/{table}.tex",
    log:
        "results/logs/typeset_table/{table}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("typeset"),
    shell:
        "{params.launch:q} {params.job:q} {log:q}"


# Each figure's rule gets a twin for SVG, so that a PDF need not wait for a format nobody asked for.
for drawn in figure_rules(workflow, globals()):

    rule:
        name:
            f"{drawn.name}_svg"
        input:
            **drawn.inputs,
        output:
            figures=f"figures/{drawn.stem}.svg",
        log:
            f"results/logs/svg/{drawn.stem}.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            launch=LAUNCH,
            job=drawn.job,
        shell:
            "{params.launch:q} {params.job:q} {log:q}"
