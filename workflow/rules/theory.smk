rule claims_table:
    """Try every numbered statement. Fail if a bound that we offer is violated."""
    output:
        table("claims", "The theory"),
    log:
        "results/logs/claims_table.log",
    benchmark:
        "results/benchmarks/claims_table.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=per_attempt(400),
        runtime=per_attempt(5),
    params:
        launch=LAUNCH,
        job=job(
            "theory.claims",
            resource="workflow/resources/proofs.csv",
            seed=settings.seed,
            cases=settings.theory.audit_cases,
        ),
    shell:
        "{params.launch:q} {params.job:q} {log:q} --to {output:q}"


rule theorem6_table:
    """Evaluate Theorem 6 on the settings of Figure 3."""
    input:
        expand("results/linear/samples/{curve}.npz", curve=linear.curves),
        expand("results/linear/exact/{curve}.npz", curve=linear.curves),
    output:
        table("theorem6", "The theory"),
    log:
        "results/logs/theorem6_table.log",
    benchmark:
        "results/benchmarks/theorem6_table.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=per_attempt(400),
        runtime=per_attempt(5),
    params:
        launch=LAUNCH,
        job=job("theory.theorem6", linear.table, task_variance=settings.linear.task_variance),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule bounds_table:
    """Compare bounds and exact risks on drawn designs."""
    output:
        table("bounds", "The theory"),
    log:
        "results/logs/bounds_table.log",
    benchmark:
        "results/benchmarks/bounds_table.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=per_attempt(400),
        runtime=per_attempt(5),
    params:
        launch=LAUNCH,
        job=job("theory.bounds", seed=settings.seed, **settings.theory.bounds.model_dump()),
    shell:
        "{params.launch:q} {params.job:q} {log:q} --to {output:q}"


rule bounds_figure:
    """Draw that table."""
    input:
        "results/tables/bounds.csv",
    output:
        figure("bounds", "The theory"),
    log:
        "results/logs/bounds_figure.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("draw", plot="bounds"),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule information_table:
    """Compare the Fano bounds with the exact error."""
    output:
        table("information", "The theory"),
    log:
        "results/logs/information_table.log",
    benchmark:
        "results/benchmarks/information_table.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=per_attempt(800),
        runtime=per_attempt(5),
    params:
        launch=LAUNCH,
        job=job(
            "theory.information", seed=settings.seed, **settings.theory.information.model_dump()
        ),
    shell:
        "{params.launch:q} {params.job:q} {log:q} --to {output:q}"


rule information_figure:
    """Draw that table."""
    input:
        "results/tables/information.csv",
    output:
        figure("information", "The theory"),
    log:
        "results/logs/information_figure.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("draw", plot="information"),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule relatedness_table:
    """Bracket the minimax risk of related tasks."""
    output:
        table("relatedness", "The theory"),
    log:
        "results/logs/relatedness_table.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("theory.relatedness", **settings.theory.relatedness.model_dump()),
    shell:
        "{params.launch:q} {params.job:q} {log:q} --to {output:q}"


rule relatedness_figure:
    """Draw that table."""
    input:
        "results/tables/relatedness.csv",
    output:
        figure("relatedness", "The theory"),
    log:
        "results/logs/relatedness_figure.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("draw", plot="relatedness"),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule theory:
    """The audit of the paper's statements, and the figures on its bounds."""
    input:
        "results/tables/claims.tex",
        "results/tables/theorem6.csv",
        expand("figures/{name}.pdf", name=["bounds", "information", "relatedness"]),
