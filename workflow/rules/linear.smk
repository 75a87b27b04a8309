rule sample_regressions:
    """Draw a curve's task parameters and inputs."""
    output:
        "results/linear/samples/{curve}.npz",
    log:
        "results/logs/sample_regressions/{curve}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("linear.sample", linear.sample),
    shell:
        "{params.launch:q} {params.job:q} {log:q} --to {output:q}"


rule exact_risk:
    """Compute the MAP estimator's bias and variance for each draw."""
    input:
        "results/linear/samples/{curve}.npz",
    output:
        "results/linear/exact/{curve}.npz",
    log:
        "results/logs/exact_risk/{curve}.log",
    benchmark:
        "results/benchmarks/exact_risk/{curve}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=per_attempt(300),
        runtime=per_attempt(5),
    params:
        launch=LAUNCH,
        job=job("linear.exact", linear.exact),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule monte_carlo_risk:
    """Draw responses and run the MAP estimator on them."""
    input:
        "results/linear/samples/{curve}.npz",
    output:
        "results/linear/simulated/{curve}.npz",
    log:
        "results/logs/monte_carlo_risk/{curve}.log",
    benchmark:
        "results/benchmarks/monte_carlo_risk/{curve}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=per_attempt(400),
        runtime=per_attempt(5),
    params:
        launch=LAUNCH,
        job=job("linear.simulate", linear.simulated),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule figure3_table:
    """Average both risks over the draws."""
    input:
        expand("results/linear/exact/{curve}.npz", curve=linear.curves),
        expand("results/linear/simulated/{curve}.npz", curve=linear.curves),
    output:
        table("figure3", "The paper"),
    log:
        "results/logs/figure3_table.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("linear.table", linear.table),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule check_monte_carlo:
    """Fail if the simulation contradicts the formula."""
    input:
        "results/tables/figure3.csv",
    output:
        "results/linear/agreement.json",
    log:
        "results/logs/check_monte_carlo.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("linear.check"),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule figure3:
    """Draw the risk of the MAP estimator, once the check has passed."""
    input:
        "results/tables/figure3.csv",
        "results/linear/agreement.json",
    output:
        figure("figure3", "The paper"),
    log:
        "results/logs/figure3.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("draw", plot="figure3"),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule figure1_table:
    """Fit one novel task by MAP and by MLE."""
    output:
        table("figure1", "The paper"),
    log:
        "results/logs/figure1_table.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("linear.example", linear.example),
    shell:
        "{params.launch:q} {params.job:q} {log:q} --to {output:q}"


rule figure1:
    """Draw the example of meta-learning."""
    input:
        "results/tables/figure1.csv",
    output:
        figure("figure1", "The paper"),
    log:
        "results/logs/figure1.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("draw", plot="figure1"),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule figure2:
    """Draw the graphical model."""
    output:
        figure("figure2", "The paper"),
    log:
        "results/logs/figure2.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("draw", plot="figure2"),
    shell:
        "{params.launch:q} {params.job:q} {log:q} --to {output:q}"
