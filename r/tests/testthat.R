testthat::test_check("flipmix")
