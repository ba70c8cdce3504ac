//! Significance tests. Logarithms come from `libm`, so that every machine gives the same bits.

/// How surprising `observed` occurrences are where `expected` were due: the Poisson log-likelihood
/// ratio. Zero unless there are more than expected.
pub fn poisson_surprise(observed: f64, expected: f64) -> f64 {
    if observed <= expected { 0.0 } else { observed * libm::log(observed / expected) - (observed - expected) }
}

/// How surprising it is that `now` of `now_total` documents have something that `before` of
/// `before_total` had: Dunning's (1993) log-likelihood ratio in its Poisson form. Unlike
/// [`poisson_surprise`], it allows for a short history. Zero unless the share rose.
pub fn rise_surprise(now: f64, now_total: f64, before: f64, before_total: f64) -> f64 {
    if now * before_total <= before * now_total {
        return 0.0;
    }
    let pooled = (now + before) / (now_total + before_total);
    let term = |count: f64, total: f64| if count > 0.0 { count * libm::log(count / (pooled * total)) } else { 0.0 };
    term(now, now_total) + term(before, before_total)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_rise_surprises() {
        assert_eq!(poisson_surprise(3.0, 5.0), 0.0);
        assert_eq!(rise_surprise(10.0, 100.0, 100.0, 1000.0), 0.0);
        assert!((poisson_surprise(10.0, 1.0) - 14.0259).abs() < 1e-3);
    }

    #[test]
    fn a_long_history_gives_the_poisson_ratio_and_none_gives_nothing() {
        assert!((rise_surprise(10.0, 100.0, 1e7, 1e9) - poisson_surprise(10.0, 1.0)).abs() < 1e-3);
        assert_eq!(rise_surprise(10.0, 100.0, 0.0, 0.0), 0.0);
    }
}
