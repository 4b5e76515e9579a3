"""The core's steps, made faster or safer for large jobs. Each is tested against models/.

A backend has e_step, m_step and loglik, and θ may have leading axes. It never raises for a
degenerate θ: that θ's results are NaN, and the others in its batch are unaffected.
"""
