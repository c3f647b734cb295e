//! The terms that ergm 4.12 has and flipmix lacks.

const NAMES: &str = "absdiffcat altkstar attrcov b1covrange b1factordistinct b1mindegree b1nodematch b1sociality \
    b1starmix b1twostar b2covrange b2factordistinct b2mindegree b2nodematch b2sociality b2starmix \
    b2twostar balance coincidence concurrentties Curve cycle degcor degcrossprod density diff dyadcov \
    Exp F For geodistdist hamming intransitive isolatededges Label localtriangle Log m2star match \
    meandeg mm nearsimmelian nodecovrange nodefactordistinct nodeicovrange nodeifactordistinct nodemain \
    NodematchFilter nodeocovrange nodeofactordistinct Offset opentriad Parametrise Parametrize Prod \
    Proj1 Proj2 Project S simmelian simmelianties smalldiff Sum Symmetrize threepath threetrail \
    transitive tripercent";

pub fn is_unsupported(name: &str) -> bool {
    NAMES.split(' ').any(|known| known == name)
}
